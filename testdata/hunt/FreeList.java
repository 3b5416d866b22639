// A lock-free stack whose nodes are used again: a pop that is overtaken by two pops and a push
// (ABA) puts a node that is in use back on the stack.
import java.util.concurrent.atomic.AtomicReference;

public class FreeList {
    static class Node {
        Node next;
        boolean inUse;
    }

    final AtomicReference<Node> top = new AtomicReference<>();

    void release(Node node) {
        node.inUse = false;
        do node.next = top.get(); while (!top.compareAndSet(node.next, node));
    }

    Node acquire() {
        Node node;
        do node = top.get(); while (!top.compareAndSet(node, node.next));
        if (node.inUse) throw new IllegalStateException("handed out twice");
        node.inUse = true;
        return node;
    }

    public static void main(String[] args) throws InterruptedException {
        FreeList list = new FreeList();
        for (int i = 0; i < 6; i++) list.release(new Node());
        Thread slow = new Thread(list::acquire, "slow");
        Thread busy = new Thread(() -> {
            Node first = list.acquire();
            list.acquire();
            list.release(first);
        }, "busy");
        slow.start();
        busy.start();
        slow.join();
        busy.join();
        list.acquire();
    }
}
