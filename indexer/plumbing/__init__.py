"""What every layer needs: errors, findings, paths, files and JSON."""
