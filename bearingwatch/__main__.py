"""`python -m bearingwatch`, which is how the local stack starts its child processes."""

from bearingwatch.cli import main

if __name__ == "__main__":
    main()
