"""What the tests share: running programs, and reading CTF with code that is not ctfkit's."""
