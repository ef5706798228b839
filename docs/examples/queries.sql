-- The statements of docs/postgresql.md. The limits of 0 have all of them compiled.
create temporary table sales as
  select n as id, n % 97 as price, n % 13 + 1 as amount from generate_series(1, 2000000) n;
set jit = on;
set jit_above_cost = 0;
set jit_inline_above_cost = 0;
set jit_optimize_above_cost = 0;

select sum(price * amount % 7 + id / amount) from sales, generate_series(1, 5);
select count(*) from information_schema.views join information_schema.columns using (table_name);
