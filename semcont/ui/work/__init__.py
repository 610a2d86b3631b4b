"""The page of all that a visitor keeps here."""
