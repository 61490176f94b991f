"""The classical methods beside their peers: agreement, speed and accuracy."""
