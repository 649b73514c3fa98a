# Hands an init script's usual verbs to the service manager, unless init itself runs the script.
case $PPID:$0:${1:-} in
    1:*) ;;
    */init.d/*:start | */init.d/*:stop | */init.d/*:restart | */init.d/*:force-reload | */init.d/*:status)
        [ ! -S /run/systemd/private ] || exec systemctl "$1" "${0##*/}.service" ;;
esac
