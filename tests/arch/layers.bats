# The folders' includes form layers, as the architecture page shows them.
load ../common

# Prints "user used" for each pair of folders in host/.
host_includes() {
    (cd "$ROOT" && grep -rE '^#include "host/' host) |
        sed -E 's|^host/([a-z]+)/[^"]*"host/([a-z]+)/.*|\1 \2|' | sort -u | awk '$1 != $2'
}

@test "no folders of host include each other, however indirectly" {
    [ "$(host_includes | wc -l)" -gt 10 ]
    host_includes | tsort
}

@test "the architecture page names what each folder of host uses" {
    local user used
    while read -r user used; do
        grep -E "^\| .host/$user/. \|.*\|[^|]*\`$used\`[^|]*\|\$" "$ROOT/docs/architecture.md" || {
            echo "host/$user uses host/$used"
            false
        }
    done < <(host_includes | grep -v ' cli$')
}
