package kitchen

import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel

suspend fun boil(minutes: Int): Int {
    val started = minutes * 2
    delay(20)
    val done = started + 1
    return done
}

suspend fun serve(orders: Channel<String>) {
    val order = orders.receive()
    println(order)
}

fun main(args: Array<String>) = runBlocking {
    val orders = Channel<String>()
    val waiter = launch(CoroutineName("waiter")) {
        serve(orders)
    }
    val eggs = (1..3).map { n ->
        async(Dispatchers.Default + CoroutineName("cook-$n")) {
            val cooked = boil(n)
            cooked * 10
        }
    }
    println(eggs.awaitAll())
    if (args.isEmpty()) orders.send("eggs")
    waiter.join()
}
