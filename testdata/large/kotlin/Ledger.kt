sealed interface Entry { val cents: Long }
data class Deposit(override val cents: Long, val from: String) : Entry
data class Fee(override val cents: Long) : Entry

inline fun <reified T : Entry> List<Entry>.total(): Long = filterIsInstance<T>().sumOf { it.cents }

fun describe(entry: Entry) = when (entry) {
    is Deposit -> "${entry.from} paid ${entry.cents}"
    is Fee -> "a fee of ${entry.cents}"
}

fun main() {
    val entries = sequence {
        for (day in 1..6) yield(if (day % 3 == 0) Fee(day * 5L) else Deposit(day * 100L, "customer $day"))
    }.toList()
    entries.map(::describe).forEach(::println)
    println(entries.total<Deposit>() - entries.total<Fee>())
}
