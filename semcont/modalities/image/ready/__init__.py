"""Series that the user made herself."""
