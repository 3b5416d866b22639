package com.acme.billing

import kotlinx.coroutines.*

data class Line(val sku: String, val qty: Int, val cents: Int)

suspend fun rate(sku: String): Int { delay(5); return if (sku == "tea") 10 else 0 }

suspend fun bill(lines: List<Line>): Int = withContext(Dispatchers.Default) {
    var total = 0
    lines.forEach { line ->
        val off = rate(line.sku)
        total += line.qty * line.cents * ((100 - off) / 100)
    }
    total
}

suspend fun main() {
    val big = (1..10_000).map { it % 7 }.filter { it > 2 }.size
    println(bill(listOf(Line("jam", 1, 300), Line("tea", 2, 250))) + big)
}
