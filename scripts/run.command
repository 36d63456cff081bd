#!/bin/sh
# For a double click in the Finder of macOS.
exec "$(dirname "$0")/run" "$@"
