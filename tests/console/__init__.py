"""Run the shell examples of a page of the manual. tests/test_console_examples.py says how."""
