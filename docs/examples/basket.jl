# The program of docs/julia.md.
struct Item
    price
    amount::Int
end

function worth(items)
    total = 0.0
    for item in items
        total += item.price * item.amount
    end
    total
end

function spread(prices)
    total = 0.0
    for day in 2:size(prices, 2)
        total += maximum(prices[:, day] - prices[:, day-1])
    end
    total
end

function main()
    items = [Item(n / 100, n % 7) for n in 1:100_000]
    prices = [sin(shop * day) for shop in 1:8, day in 1:50_000]
    println(sum(worth(items) + spread(prices) for _ in 1:300))
end

main()
