module Barn
@noinline function stack(n::Int)
    hay = 1.0
    for i in 1:n
        hay = (hay + 5.0) / (hay + 1.3)
    end
    hay
end
precompile(stack, (Int,))
end
