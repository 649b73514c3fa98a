<?php

require __DIR__ . '/../vendor/autoload.php';
require __DIR__ . '/pages.php';
require __DIR__ . '/photos.php';
require __DIR__ . '/prices.php';
require __DIR__ . '/session.php';

function setting(string $name): string
{
    static $settings;
    $settings ??= parse_ini_file('/etc/shop/shop.ini', false, INI_SCANNER_RAW);
    return $settings[$name];
}

function query(string $sql, array $values = []): PDOStatement
{
    static $database;
    $database ??= new PDO(setting('db_dsn'), setting('db_user'), setting('db_password'));
    $statement = $database->prepare($sql);
    $statement->execute($values);
    return $statement;
}
