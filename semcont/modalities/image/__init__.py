"""Pictures: drawn, bundled, or read from the user's files."""
