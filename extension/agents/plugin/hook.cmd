@echo off
rem The launcher knows where the editor's Node is. It exists once a sidecar has run.
setlocal DisableDelayedExpansion
if not defined WAYMARK_HOME set "WAYMARK_HOME=%USERPROFILE%\.waymark"
if exist "%WAYMARK_HOME%\launcher\waymark.cmd" "%WAYMARK_HOME%\launcher\waymark.cmd" hook copilot
exit /b 0
