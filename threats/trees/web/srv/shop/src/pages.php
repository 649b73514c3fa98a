<?php

use Harbour\Html;
use Harbour\Input;

function block(string $name): string
{
    return (string) query('SELECT html FROM blocks WHERE name = ?', [$name])->fetchColumn();
}

function page(string $title, string $body, int $status = 200): never
{
    http_response_code($status);
    $title = Html::text($title);
    echo "<!doctype html>\n<title>$title</title>\n<link rel=\"stylesheet\" href=\"/assets/shop.css\">\n";
    echo block('head'), "\n", block('banner'), "\n<h1>$title</h1>\n$body\n", block('footer'), "\n";
    exit;
}

function chosen_product(): array
{
    $product = query('SELECT * FROM products WHERE id = ?::bigint', [(int) Input::field('product')])->fetch();
    return $product ?: page('No such product', '<a href="/">See what we have</a>', 404);
}
