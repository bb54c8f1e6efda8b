@echo off
rem Double-click this to open the screen. The first run installs the program into .venv.
cd /d "%~dp0"
if exist .venv\Scripts\company.exe goto serve
where uv >nul 2>&1
if errorlevel 1 goto pip
uv venv --allow-existing --python 3.14 .venv
uv pip install --python .venv --editable .
goto serve

:pip
py -3 -m venv .venv || python -m venv .venv
.venv\Scripts\python -m pip install --editable .

:serve
.venv\Scripts\company serve %*
if not errorlevel 1 exit /b 0
if not exist .venv\Scripts\company.exe echo Install uv, or Python 3.11 to 3.14, and try again.
pause
