"""What only OpenMMLab has: its Python configs, its scopes, and what its runners build."""
