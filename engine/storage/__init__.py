"""Files that must never be seen half written, and the container that holds every model."""
