@echo off
rem Hands its arguments to bootstrap.py, under the project's own Python once there is one.
setlocal
set found="%~dp0..\.venv\Scripts\python.exe"
if exist %found% goto start
set "recent=import sys; sys.exit(sys.version_info < (3, 11))"
set found="%PYTHON%"
if defined PYTHON %found% -c "%recent%" 2>nul && goto start
set found=py -3
%found% -c "%recent%" 2>nul && goto start
set found=python
%found% -c "%recent%" 2>nul && goto start
echo Truthmark needs Python 3.11 or newer. Install it, or name it in PYTHON. 1>&2
exit /b 1

:start
%found% "%~dp0bootstrap.py" %*
exit /b %errorlevel%
