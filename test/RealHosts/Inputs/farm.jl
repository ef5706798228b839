struct Sheep
    wool
end
function shear(flock)
    total = 0.0
    for sheep in flock
        total += sheep.wool * 0.9  # Dispatch
    end
    total
end
function fences(posts)
    total = 0.0
    for i in 2:size(posts, 2)
        total += sum(posts[:, i] - posts[:, i-1])  # Allocation
    end
    total
end
function tags(n)
    total = 0
    for i in 1:n
        total += length(string(i))  # The system image
    end
    total
end
include_string(Main, """
@noinline function graze(n)
    x = 1.0
    for i in 1:n
        x = (x + 3.0) / (x + 1.7)
    end
    x
end""", "In[1]")
using Barn
flock, posts = [Sheep(rand()) for _ in 1:100_000], rand(4, 50_000)
for _ in 1:50
    shear(flock); fences(posts); tags(100_000); graze(1_000_000); Barn.stack(1_000_000)
end
