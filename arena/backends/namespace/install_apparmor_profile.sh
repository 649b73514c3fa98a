#!/bin/sh
# Lets the user who runs this with sudo make boxes, where AppArmor restricts user namespaces.
# To undo it: apparmor_parser -R /etc/apparmor.d/threat-arena, then remove that file and /usr/local/libexec/threat-arena.
set -eu
[ "$(id -u)" = 0 ] && [ -n "${SUDO_UID:-}" ] || { echo "Run this with sudo, as the user who will run the arena." >&2; exit 1; }

folder=/usr/local/libexec/threat-arena
profile=/etc/apparmor.d/threat-arena

# Only root can change the launcher, and only this user's own group can run it.
install -d -m 755 "$folder"
printf '#!/bin/sh\nexec "$@"\n' | install -m 750 -g "$SUDO_GID" /dev/stdin "$folder/launch-$SUDO_UID"

cat >"$profile" <<PROFILE
# What Threat Arena's launcher starts may make user namespaces. It has no other right that its user lacks.
abi <abi/4.0>,

profile threat-arena $folder/launch-* flags=(unconfined) {
  userns,
}
PROFILE
apparmor_parser --replace "$profile" || { rm "$profile" "$folder/launch-$SUDO_UID"; exit 1; }
echo "Installed. Check it with: arena doctor"
