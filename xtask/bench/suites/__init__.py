"""One module for each suite. A name that starts with an underscore is not a suite."""
