<?php

// Admins publish size charts, price lists and campaign pages here, under names of their choice.
require __DIR__ . '/../../src/bootstrap.php';

$login = require_admin();
$upload = $_FILES['file'] ?? null;
if ($upload && move_uploaded_file($upload['tmp_name'], upload_path($file = basename($upload['name'])))) {
    audit($login, "published $file");
    page('Published', Harbour\Html::text(upload_url($file)));
}
page('Publish a file', '<form method="post" enctype="multipart/form-data"><input name="file" type="file"><button>Send</button></form>');
