@echo off
rem Runs the tests on Windows; arguments go to pytest. Installs what is missing first.
call "%~dp0bootstrap.cmd" test %*
