<?php

use Harbour\Input;
use Harbour\Signer;

// The server keeps no sessions. A cookie holds an admin's login, and is good for as long as its signature is.
function session_key(): string
{
    return trim(file_get_contents('/etc/shop/session.key'));
}

function audit(string $login, string $action): void
{
    query('INSERT INTO admin_log (login, address, action) VALUES (?, ?, ?)', [$login, $_SERVER['REMOTE_ADDR'], $action]);
}

function sign_in(string $login, string $password): bool
{
    $hash = query('SELECT password_hash FROM admins WHERE login = ? AND active', [$login])->fetchColumn();
    if (!$hash || !password_verify($password, $hash)) {
        audit($login, 'wrong password');
        return false;
    }
    audit($login, 'signed in');
    setrawcookie('shop_admin', Signer::sign($login, session_key()), ['path' => '/admin/', 'httponly' => true]);
    return true;
}

function require_admin(): string
{
    $login = Signer::open(Input::cookie('shop_admin'), session_key());
    if ($login === null || !query('SELECT 1 FROM admins WHERE login = ? AND active', [$login])->fetchColumn()) {
        header('Location: /admin/login.php');
        exit;
    }
    return $login;
}
