<?php

const DELIVERY_CENTS = 490;

function money(int $cents): string
{
    return Quill\Money::format($cents, Harbour\Input::field('locale', 'en_IE'));
}
