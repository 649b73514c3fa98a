<?php

require __DIR__ . '/../src/bootstrap.php';

$offset = Tern\Pager::offset(Harbour\Input::field('page'), 20);
$items = '';
foreach (query('SELECT * FROM products ORDER BY id LIMIT 20 OFFSET ?', [$offset]) as $product) {
    $name = Harbour\Html::text($product['name']);
    $items .= "<li><a href=\"/product.php?product=$product[id]\">$name</a> " . money($product['price_cents']) . "\n";
}
page('Our range', block('welcome') . "\n<ul>\n$items</ul>");
