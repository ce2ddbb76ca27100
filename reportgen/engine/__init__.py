"""Maximum likelihood over blocks of rows."""
