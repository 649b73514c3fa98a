<?php

use Harbour\Input;

require __DIR__ . '/../src/bootstrap.php';

$product = chosen_product();
$email = filter_var(Input::field('email'), FILTER_VALIDATE_EMAIL);
$quantity = (int) Input::field('quantity');
if ($_SERVER['REQUEST_METHOD'] !== 'POST' || !$email || $quantity < 1 || $quantity > 50) {
    page("Buy $product[name]", block('payment') . '
<form method="post">
  <label>Email <input name="email" type="email"></label>
  <label>How many <input name="quantity" type="number" value="1"></label>
  <label>Note for us <input name="note"></label>
  <button>Order</button>
</form>');
}

$customer = query(
    'INSERT INTO customers (email) VALUES (?) ON CONFLICT (email) DO UPDATE SET email = excluded.email RETURNING id',
    [$email],
)->fetchColumn();
$order = query(
    'INSERT INTO orders (customer, product, quantity, note) VALUES (?, ?, ?, ?) RETURNING *',
    [$customer, $product['id'], $quantity, Input::field('note')],
)->fetch();
page("Order $order[id]", '<p>Goods: ' . money($order['goods_cents']) . '<p>Delivery: ' . money(DELIVERY_CENTS));
