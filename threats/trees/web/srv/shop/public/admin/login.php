<?php

use Harbour\Input;

require __DIR__ . '/../../src/bootstrap.php';

if ($_SERVER['REQUEST_METHOD'] === 'POST' && sign_in(Input::field('login'), Input::field('password'))) {
    header('Location: /admin/');
    exit;
}
page('Sign in', '
<form method="post">
  <label>Login <input name="login"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button>
</form>');
