// Coroutines that block the threads which they need, and some that are only slow.
@file:JvmName("OnCoroutines")

import java.util.concurrent.Executors
import kotlinx.coroutines.*

fun price(dispatcher: CoroutineDispatcher): Int = runBlocking(dispatcher) { 42 }

fun main(args: Array<String>) = runBlocking {
    when (args[0]) {
        "blocksItsThread" -> {
            val single = Executors.newSingleThreadExecutor { Thread(it, "ui") }.asCoroutineDispatcher()
            withContext(single) { println(price(single)) }
        }
        "blocksTheDefault" -> {
            List(16) {
                launch(Dispatchers.Default) {
                    Thread.sleep(50)
                    println(price(Dispatchers.Default))
                }
            }.joinAll()
        }
        "neverCompleted" -> println(CompletableDeferred<Int>().await())
        "slow" -> {
            val answer = async(Dispatchers.Default) {
                delay(600_000)
                42
            }
            println("ready")
            println(answer.await())
        }
    }
}
