import com.google.common.collect.*;
import java.util.*;
import java.util.stream.*;
import kotlin.collections.*;

/** Here the expected text is the whole contents, with "key=value" for an entry. */
public class Libraries {
    static final List<Object> values = new ArrayList<>();
    static final List<String> expected = new ArrayList<>();

    static void holds(Object value, Iterable<?> contents) {
        List<String> texts = new ArrayList<>();
        contents.forEach(o -> texts.add(o instanceof Map.Entry<?, ?> e ? e.getKey() + "=" + e.getValue() : "" + o));
        values.add(value);
        expected.add(String.join(" ", texts));
    }

    static void java(Object... all) { for (Object o : all) holds(o, o instanceof Map<?, ?> m ? m.entrySet() : (Iterable<?>) o); }

    static void scala(scala.collection.Iterable<?> all) {
        List<Object> contents = new ArrayList<>();
        for (scala.collection.Iterator<?> i = all.iterator(); i.hasNext(); ) {
            Object o = i.next();
            contents.add(o instanceof scala.Tuple2<?, ?> t ? Map.entry(t._1(), t._2()) : o);
        }
        holds(all, contents);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        clojure.lang.RT.count(null); // its collections cannot be initialised before it
        for (int size : new int[] {0, 1, 3, 40, 1100}) {
            List<Integer> list = IntStream.range(0, size).map(i -> i * 7).boxed().toList();
            Map<Integer, Integer> map = list.stream().collect(Collectors.toMap(i -> i, i -> -i));

            java(ImmutableList.copyOf(list), ImmutableSet.copyOf(list), ImmutableSortedSet.copyOf(list), ImmutableList.copyOf(list).subList(size / 2, size));
            java(ImmutableMap.copyOf(map), ImmutableBiMap.copyOf(map), ImmutableSortedMap.copyOf(map), HashBiMap.create(map));

            List<Integer> built = CollectionsKt.createListBuilder();
            built.addAll(list);
            Map<Integer, Integer> builtMap = MapsKt.createMapBuilder();
            builtMap.putAll(map);
            builtMap.remove(7);
            Set<Integer> builtSet = SetsKt.createSetBuilder();
            builtSet.addAll(list);
            kotlin.collections.ArrayDeque<Integer> deque = new kotlin.collections.ArrayDeque<>(list);
            deque.addFirst(-1);
            java(built, builtMap, builtSet, deque, CollectionsKt.toList(list), CollectionsKt.toSet(list), MapsKt.toMap(map));

            java(clojure.lang.PersistentVector.create((Iterable) list), clojure.lang.PersistentList.create(list), clojure.lang.PersistentHashSet.create(list));
            java(clojure.lang.PersistentHashMap.create(map), clojure.lang.PersistentArrayMap.create(map), clojure.lang.PersistentTreeMap.create(map));

            scala.collection.immutable.List cells = scala.collection.immutable.Nil$.MODULE$;
            scala.collection.immutable.Map pairs = scala.collection.immutable.Map$.MODULE$.empty();
            scala.collection.mutable.ArrayBuffer buffer = new scala.collection.mutable.ArrayBuffer();
            for (int i : list) {
                cells = cells.$colon$colon(i);
                pairs = pairs.updated(i, -i);
                buffer.$plus$eq(i);
            }
            for (scala.collection.Iterable o : List.of(cells, pairs, buffer, cells.toVector(), cells.toSet())) scala(o);
            if (size > 0) scala(cells.toVector().updateAt(size / 2, 5).appendFront(6));
        }
    }
}
