# The launcher knows where the editor's Node is. It exists once a sidecar has run.
launcher=${WAYMARK_HOME:-$HOME/.waymark}/launcher/waymark
[ -x "$launcher" ] && exec "$launcher" hook copilot
exit 0
