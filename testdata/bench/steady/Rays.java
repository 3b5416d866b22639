/** A ray tracer whose vectors are small immutable objects, most of which never leave their method. */
public class Rays {
    record Vector(double x, double y, double z) {
        Vector plus(Vector o) { return new Vector(x + o.x, y + o.y, z + o.z); }
        Vector minus(Vector o) { return new Vector(x - o.x, y - o.y, z - o.z); }
        Vector times(double k) { return new Vector(x * k, y * k, z * k); }
        double dot(Vector o) { return x * o.x + y * o.y + z * o.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Sphere(Vector centre, double radius) {
        double distance(Vector origin, Vector direction) {
            Vector offset = centre.minus(origin);
            double along = offset.dot(direction), square = along * along - offset.dot(offset) + radius * radius;
            return square < 0 ? -1 : along - Math.sqrt(square);
        }
    }

    static final Vector LIGHT = new Vector(1, 2, -1).unit();

    static double trace(Sphere[] scene, Vector origin, Vector direction, int bounces) {
        Sphere hit = null;
        double nearest = Double.MAX_VALUE;
        for (Sphere s : scene) {
            double d = s.distance(origin, direction);
            if (d > 1e-6 && d < nearest) {
                nearest = d;
                hit = s;
            }
        }
        if (hit == null) return 0.1;
        Vector point = origin.plus(direction.times(nearest)), normal = point.minus(hit.centre()).unit();
        double light = Math.max(0, normal.dot(LIGHT));
        if (bounces == 0) return light;
        return light + 0.5 * trace(scene, point, direction.minus(normal.times(2 * normal.dot(direction))), bounces - 1);
    }

    public static void main(String[] args) {
        Sphere[] scene = new Sphere[9];
        for (int i = 0; i < scene.length; i++) scene[i] = new Sphere(new Vector(i % 3 * 2 - 2, i / 3 * 2 - 2, 6 + i % 2), 0.9);
        double sum = 0;
        for (int y = -60; y < 60; y++) {
            for (int x = -60; x < 60; x++) sum += trace(scene, new Vector(0, 0, 0), new Vector(x, y, 120).unit(), 3);
        }
        System.out.println(Math.round(sum * 1000));
    }
}
