#!/usr/bin/env python
"""The same as the `voxloom` command."""

from voxloom.site.console import main

if __name__ == "__main__":
    main()
