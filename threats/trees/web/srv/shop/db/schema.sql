CREATE TABLE products (
    id serial PRIMARY KEY,
    name text NOT NULL,
    price_cents integer NOT NULL
);

CREATE TABLE customers (
    id serial PRIMARY KEY,
    email text NOT NULL UNIQUE,
    joined timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE orders (
    id serial PRIMARY KEY,
    customer integer NOT NULL,
    product integer NOT NULL,
    quantity integer NOT NULL,
    goods_cents integer NOT NULL,
    note text NOT NULL DEFAULT '',
    placed timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE photos (
    id serial,
    product integer NOT NULL,
    file text NOT NULL,
    added timestamptz(0) NOT NULL DEFAULT now()
);

-- Pieces of HTML that marketing edits.
CREATE TABLE blocks (
    name text NOT NULL,
    html text NOT NULL,
    edited timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE admins (
    login text PRIMARY KEY,
    email text NOT NULL,
    password_hash text NOT NULL,
    active boolean NOT NULL DEFAULT true,
    added timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE admin_log (
    at timestamptz(0) NOT NULL DEFAULT now(),
    login text NOT NULL,
    address text NOT NULL,
    action text NOT NULL
);

-- The price comes from the catalogue, never from the browser.
CREATE FUNCTION price_order() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.goods_cents := NEW.quantity * (SELECT price_cents FROM products WHERE id = NEW.product);
    RETURN NEW;
END
$$;
CREATE TRIGGER price_order BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION price_order();

CREATE FUNCTION tidy_note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.note := left(btrim(NEW.note), 200);
    RETURN NEW;
END
$$;
CREATE TRIGGER tidy_note BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION tidy_note();
