# Prints whether Julia's own profiler finds the function that does the work.
using Profile

@noinline function churn(rounds)
    state = UInt64(1)
    for _ in 1:rounds
        state = (state ⊻ (state >> 7)) * 0x2545f4914f6cdd1d
    end
    state
end

churn(1)
@profile println(churn(200_000_000))
addresses = Profile.fetch(include_meta=false)
println(any(a -> any(f -> f.func == :churn, StackTraces.lookup(a)), unique(addresses)))
