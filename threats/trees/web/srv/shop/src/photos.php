<?php

function is_picture(array $upload): bool
{
    return (bool) preg_match('/\.(jpe?g|png|gif)$/iD', $upload['name']);
}

function upload_path(string $file): string
{
    return __DIR__ . '/../public' . upload_url($file);
}

function upload_url(string $file): string
{
    return '/' . setting('upload_folder') . "/$file";
}

/** Returns the address of the stored photo, whose name nobody can guess. */
function store_photo(array $upload, int $product): string
{
    $id = query("SELECT nextval('photos_id_seq')")->fetchColumn();
    $extension = strtolower(pathinfo($upload['name'], PATHINFO_EXTENSION));
    $file = substr(hash('sha256', setting('photo_salt') . $id), 0, 16) . ".$extension";
    if (!move_uploaded_file($upload['tmp_name'], upload_path($file))) {
        page('We could not store your photo', '', 500);
    }
    query('INSERT INTO photos (id, product, file) VALUES (?, ?, ?)', [$id, $product, $file]);
    return upload_url($file);
}
