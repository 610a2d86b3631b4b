"""Image classifiers behind one interface, whatever they run on and whatever they return."""
