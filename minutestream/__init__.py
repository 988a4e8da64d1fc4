"""Meeting minutes that cite their evidence. The public surface is listed in docs/commands.md."""
