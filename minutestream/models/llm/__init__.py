"""Chat models: one client for each kind of provider, behind one protocol."""
