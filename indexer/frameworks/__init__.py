"""What only one library has."""
