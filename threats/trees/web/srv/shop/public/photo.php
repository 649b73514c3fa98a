<?php

require __DIR__ . '/../src/bootstrap.php';

$product = chosen_product();
$upload = $_FILES['photo'] ?? null;
if (!$upload) {
    page("Your photo of $product[name]", '
<form method="post" enctype="multipart/form-data">
  <label>JPEG, PNG or GIF <input name="photo" type="file"></label>
  <button>Send</button>
</form>');
}
if ($upload['error'] !== UPLOAD_ERR_OK || !is_picture($upload)) {
    page('Please send a JPEG, PNG or GIF', '', 415);
}
page('Thank you', '<img src="' . Harbour\Html::text(store_photo($upload, $product['id'])) . '" alt="">');
