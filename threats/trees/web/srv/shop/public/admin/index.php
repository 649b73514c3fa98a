<?php

require __DIR__ . '/../../src/bootstrap.php';

audit(require_admin(), 'listed orders');
$rows = '';
$sql = 'SELECT orders.*, email FROM orders JOIN customers ON customers.id = customer ORDER BY orders.id DESC LIMIT 30';
foreach (query($sql) as $order) {
    $day = Quill\Dates::format($order['placed'], 'en_IE');
    $rows .= "<tr><td>$order[id]<td>$day<td>" . Harbour\Html::text($order['email']) . '<td>' . money($order['goods_cents']) . "\n";
}
page('Latest orders', "<table>\n$rows</table>\n<a href=\"/admin/files.php\">Publish a file</a>");
