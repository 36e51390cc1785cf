"""From files to a CT, its named masks and the two regions."""
