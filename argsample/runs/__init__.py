"""What a run leaves behind: its draws, its traces and the folder that holds them."""
