# Each launcher here sources this, to run the command of its own name under this skill's limits.
name=${0##*/}
skill=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
root=$skill/../..

try() {
    program=$1
    shift
    if [ -f "$program" ] && ! [ "$program" -ef "$0" ]; then exec "$program" "$@"; fi
}

if [ -f "$root/.claude-plugin/plugin.json" ]; then
    # An update replaces the plugin's copy, so its settings count only if there are no others.
    export COMPANY_DEFAULT_SKILL="$skill"
    for folder in "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/plugins/data/jp-enterprise-query-*; do
        try "$folder/venv/bin/$name" "$@"
        try "$folder/venv/Scripts/$name" "$@"
    done
    if ! [ -d "$root/.venv" ] && command -v uv >/dev/null; then
        exec uv tool run --quiet --from "$root" "$name" "$@"
    fi
    try "$root/tools/$name" "$@"
elif [ "$name" != company-hook ]; then  # the hook asks which skill the client has loaded
    export COMPANY_SKILL_DIR="${COMPANY_SKILL_DIR:-$skill}"
fi

if [ -f "$skill/local/commands" ]; then try "$(cat "$skill/local/commands")/$name" "$@"; fi
try "$(command -v "$name")" "$@"

# A teammate who does not use the skill must not get an error on every prompt.
if [ "$name" = company-hook ]; then exit 0; fi
echo "$name is not on this machine's PATH. Install jp-enterprise-query, then run" \
    "'company skill install' in this project." >&2
exit 1
