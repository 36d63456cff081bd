@echo off
rem Opens Truthmark on Windows, or runs one of its commands. Installs what is missing first.
call "%~dp0bootstrap.cmd" run %*
