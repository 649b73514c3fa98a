<?php

require __DIR__ . '/../src/bootstrap.php';

$product = chosen_product();
$body = '<p>Price: ' . money($product['price_cents']) . '<p>Delivery: ' . money(DELIVERY_CENTS) . "\n";
$body .= "<p><a href=\"/checkout.php?product=$product[id]\">Buy</a>\n" . block('returns') . "\n";
foreach (query('SELECT file FROM photos WHERE product = ? ORDER BY id DESC LIMIT 6', [$product['id']]) as $photo) {
    $body .= '<img src="' . Harbour\Html::text(upload_url($photo['file'])) . "\" alt=\"\">\n";
}
page($product['name'], "$body<p><a href=\"/photo.php?product=$product[id]\">Add your photo</a>");
