import io.netty.bootstrap.*;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.*;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.util.concurrent.*;
import java.util.function.Consumer;

// A server and a client on Netty, on loopback.
public class OnNetty extends Cases {
    public static void main(String[] args) throws Throwable {
        dispatch(OnNetty.class, args[0]);
    }

    @ChannelHandler.Sharable
    static class Reader extends SimpleChannelInboundHandler<ByteBuf> {
        final Consumer<ChannelHandlerContext> then;

        Reader(Consumer<ChannelHandlerContext> then) {
            this.then = then;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
            then.accept(context);
        }
    }

    static EventLoopGroup loop(String name) {
        return new NioEventLoopGroup(1, new DefaultThreadFactory(name) {
            @Override
            protected Thread newThread(Runnable task, String numbered) {
                return super.newThread(task, name);
            }
        });
    }

    static Channel serve(Consumer<ChannelHandlerContext> handler) throws Exception {
        return new ServerBootstrap().group(loop("boss"), loop("server-loop")).channel(NioServerSocketChannel.class)
                .childHandler(new Reader(handler)).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
    }

    static void send(ChannelOutboundInvoker channel) {
        channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[1]));
    }

    static CompletableFuture<String> ask(Channel server) throws Exception {
        CompletableFuture<String> reply = new CompletableFuture<>();
        send(new Bootstrap().group(loop("client-loop")).channel(NioSocketChannel.class)
                .handler(new Reader(context -> reply.complete("answer"))).connect(server.localAddress()).sync().channel());
        return reply;
    }

    static void idle() throws Exception {
        Channel server = serve(OnNetty::send);
        ask(server).get();
        System.out.println("ready");
        server.closeFuture().sync();
        System.out.println("closed " + server);
    }

    static void slow() throws Exception {
        Future<String> reply = ask(serve(context -> context.executor().schedule(() -> send(context), 10, TimeUnit.MINUTES)));
        System.out.println("ready");
        System.out.println(reply.get());
    }

    static void blocksItsLoop() throws Exception {
        ask(serve(context -> System.out.println(CompletableFuture.supplyAsync(() -> "price", context.executor()).join())));
    }

    static void neverAnswers() throws Exception {
        System.out.println(ask(serve(context -> {})).get());
    }
}
