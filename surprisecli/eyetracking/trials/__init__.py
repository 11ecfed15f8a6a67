"""The second step: cutting a recording into trials, and finding those that show a stimulus."""
