CREATE TABLE accounts (
    id integer NOT NULL PRIMARY KEY,
    holder text NOT NULL,
    reference text NOT NULL,
    opened_at timestamp(0) NOT NULL DEFAULT now()
);

CREATE TABLE entries (
    id integer NOT NULL PRIMARY KEY,
    account_id integer NOT NULL,
    cents integer NOT NULL,
    memo text NOT NULL,
    booked_at timestamp(0) NOT NULL DEFAULT now()
);

CREATE TABLE payouts (
    id integer NOT NULL PRIMARY KEY,
    account_id integer NOT NULL,
    cents integer NOT NULL CHECK (cents > 0),
    iban text NOT NULL,
    requested_at timestamp(0) NOT NULL DEFAULT now()
);
